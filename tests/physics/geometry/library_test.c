// Sharing geometry by its content, on one thread and on several.
#include "tests/physics/geometry/fixtures.h"

#include <pthread.h>

TestSuite(geometry_library, .timeout = 60);

static PhysdGeometry *spike_create(PhysdGeometryLibrary *library, double height, double zero) {
    Point points[4] = {{zero, 0, 0}, {1, 0, 0}, {0, 0, 1}, {0, height, 0}};
    PhysdGeometrySource source = points_source(points, 4);
    return physd_geometry_create(library, &source, NULL);
}

Test(geometry_library, equal_geometry_is_built_once_and_dies_with_its_last_user) {
    enum { COUNT = 300 };
    PhysdGeometryLibrary *library = physd_geometry_library_create();
    Compound *users[COUNT];
    for (int i = 0; i < COUNT; i++) {
        PhysdCollider collider = geometry_collider(spike_create(library, 1 + i, 0.0));
        users[i] = compound_build(&collider, 1);
        physd_geometry_release(collider.shape.geometry);
    }
    for (int i = 0; i < COUNT; i++) {
        PhysdGeometry *again = spike_create(library, 1 + i, -0.0);
        cr_assert_eq(again, users[i]->colliders[0].shape.geometry);
        cr_assert_eq(physd_geometry_source(again)->vertices[3].y, 1 + i);
        cr_assert_eq(physd_geometry_library_count(library), (size_t)(COUNT - i));
        physd_geometry_release(again);
        compound_release(users[i]);
    }
    cr_assert_null(spike_create(library, 0, 0));
    cr_assert_eq(physd_geometry_library_count(library), 0);
    physd_geometry_library_destroy(library);
}

Test(geometry_library, geometry_outlives_its_library) {
    PhysdGeometryLibrary *library = physd_geometry_library_create();
    PhysdGeometry *geometry = spike_create(library, 6, 0);
    physd_geometry_library_destroy(library);
    cr_assert_float_eq(physd_geometry_report(geometry)->volume, 1.0, 1e-12);
    physd_geometry_release(geometry);
}

// Returns NULL if two that were alive at once were ever different.
static void *library_churn(void *library) {
    bool shared = true;
    for (int i = 0; i < 2000; i++) {
        PhysdGeometry *first = spike_create(library, 1 + i % 3, 0),
                      *second = spike_create(library, 1 + i % 3, 0);
        shared &= first != NULL && first == second;
        physd_geometry_release(first);
        physd_geometry_release(second);
    }
    return shared ? library : NULL;
}

Test(geometry_library, threads_create_and_release_the_same_geometry) {
    PhysdGeometryLibrary *library = physd_geometry_library_create();
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) {
        cr_assert_eq(pthread_create(&threads[i], NULL, library_churn, library), 0);
    }
    for (int i = 0; i < 4; i++) {
        void *result = NULL;
        pthread_join(threads[i], &result);
        cr_assert_not_null(result);
    }
    cr_assert_eq(physd_geometry_library_count(library), 0);
    physd_geometry_library_destroy(library);
}
